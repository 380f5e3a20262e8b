"""The `headpose` command. Only the chosen subcommand is imported, so help is instant."""

import argparse
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper

from headpose_ros.libraries import use_own_libraries

COMMANDS = {
    "setup": "fetch the colour models and compile the tracker, once after installing",
    "live": "track with a RealSense camera and send to opentrack, with no ROS",
    "track": "write the head poses in a recording to a CSV file",
    "eval": "measure the tracker's error against true poses",
    "compare": "check that two pose files agree",
    "play": "publish a recording or a simulated scene, as a camera would",
    "demo": "run the node on a simulated camera or a recording, and show its poses",
    "simulate": "write a bag of simulated depth, with its true poses",
    "bench": "time the tracker beside MediaPipe FaceMesh",
    "label": "make model-labelled poses of a recording, for fine-tuning",
    "train": "rebuild the models, or fine-tune them on your own camera",
}
EXIT_ERROR = 2  # 1 is left for a check that ran and failed
EXIT_INTERRUPTED, EXIT_BROKEN_PIPE = 130, 141  # as a shell reports SIGINT and SIGPIPE


class _Version(argparse.Action):
    """argparse's own would look the version up for every command, which takes time."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("headpose", version("headpose"))
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand and return its exit status."""
    use_own_libraries()
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser("headpose", description="6-DoF head tracking from depth.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary)
        if words[:1] == [name]:
            module = import_module(f"headpose_ros.cli.{name}")
            command.description = module.__doc__
            module.add_arguments(command)
    arguments = parser.parse_args(words)

    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal without ° is no reason to fail
    prefix = f"headpose {arguments.command}:"
    logging.basicConfig(format=f"{prefix} %(message)s")
    # Being terminated unwinds like Ctrl-C, so that unfinished files are removed.
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return module.run(arguments)
    except BrokenPipeError:  # `| head` has seen enough; Python must not flush to it again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_BROKEN_PIPE
    except (ValueError, OSError) as error:
        print(prefix, *_cause(error).split(), file=sys.stderr)
        return EXIT_ERROR
    except OverflowError as error:
        print(prefix, f"a number is out of range: {error}", file=sys.stderr)
        return EXIT_ERROR
    except MemoryError:  # Python's own exit status would say that a check has failed
        print(prefix, "out of memory", file=sys.stderr)
        return EXIT_ERROR
    except KeyboardInterrupt:
        print(prefix, "interrupted", file=sys.stderr)
        return EXIT_INTERRUPTED
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


if __name__ == "__main__":
    sys.exit(main())
