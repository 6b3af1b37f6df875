#!/usr/bin/env python3
"""The options of the `highs` program that nerode uses, on top of the `highspy` package."""

import argparse
import sys

import highspy


def main() -> None:
    solver = highspy.Highs()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", action="version", version=f"HiGHS {solver.version()}")
    parser.add_argument("--model_file", required=True)
    parser.add_argument("--solution_file", required=True)
    arguments = parser.parse_args()
    if solver.readModel(arguments.model_file) == highspy.HighsStatus.kError:
        sys.exit(f"cannot read {arguments.model_file}")
    solver.run()
    solver.writeSolution(arguments.solution_file, 0)


if __name__ == "__main__":
    main()
