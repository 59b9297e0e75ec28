#!/usr/bin/env python3
from prove2me.__main__ import main

if __name__ == "__main__":
    main()
