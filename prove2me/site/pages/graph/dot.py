"""A program that lays out each line of its input with Graphviz's dot, and prints the results in the format `plain`.

It is a process of its own because a dense graph can take dot minutes, during which it would hold Python's interpreter.
"""

import resource
import sys

from pygraphviz import AGraph

CPU_SECONDS = 3
# Past this, a line is left out if a longer way joins its ends. Those are the lines that cross the most.
MANY_LINES = 400

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    for source in sys.stdin:
        graph = AGraph(string=source)
        if graph.number_of_edges() > MANY_LINES:
            graph.tred()
        sys.stdout.buffer.write(graph.draw(format="plain", prog="dot"))
        sys.stdout.flush()
