"""What a worker does with a push: compiling, cutting and publishing."""
