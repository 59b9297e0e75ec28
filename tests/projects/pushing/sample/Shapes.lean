import Shapes.Trees
import Shapes.Größen
