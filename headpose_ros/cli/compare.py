"""Compare two pose files. Exits 0 if they agree, 1 if they do not, and 2 on an error."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from headpose_ros.cli.options import add_angle_unit_option, not_negative, print_table

_ROWS_SHOWN = 10


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("first", type=Path, help="the reference")
    add("second", type=Path, help="the file to check")
    words = "how far apart two paired poses may lie (default: 1)"
    add("--max-mm", type=not_negative, default=1.0, metavar="MM", help=words)
    words = "how far two paired poses may be turned from each other (default: 0.1)"
    add("--max-deg", type=not_negative, default=0.1, metavar="DEG", help=words)
    words = "how many poses may be in one file only (default: 0)"
    add("--max-unmatched", type=not_negative, default=0, metavar="N", help=words)
    add("--ignore-ids", action="store_true", help="let a head have another id")
    add_angle_unit_option(parser)


def run(arguments: Namespace) -> int:
    from headpose_ros.evaluation.comparison import Pair, compare_poses
    from headpose_ros.formats.pose_table import read_poses
    from headpose_ros.formats.stamps import format_stamp

    first, second = (
        read_poses(path, arguments.angle_unit) for path in (arguments.first, arguments.second)
    )
    if not (len(first.ids) or len(second.ids)):
        raise ValueError("neither file has a pose, so there is nothing to compare")
    if first.frame_ids and second.frame_ids and first.frame_ids != second.frame_ids:
        ours, theirs = (", ".join(sorted(table.frame_ids)) for table in (first, second))
        print(f"differ: the first is in frame {ours}, the second in {theirs}")
        return 1
    result = compare_poses(first, second)

    def excess(pair: Pair) -> float:
        return max(
            pair.distance_mm / (arguments.max_mm + 1e-9), pair.turn_deg / (arguments.max_deg + 1e-9)
        )

    def is_renamed(pair: Pair) -> bool:
        return pair.ids[0] != pair.ids[1] and not arguments.ignore_ids

    wrong = [pair for pair in result.pairs if excess(pair) > 1 or is_renamed(pair)]
    unmatched = len(result.vanished) + len(result.appeared)
    agree = not wrong and unmatched <= arguments.max_unmatched
    print(
        f"{'agree' if agree else 'differ'}: {len(result.pairs)} poses paired, {len(wrong)} out of "
        f"tolerance, {len(result.vanished)} vanished, {len(result.appeared)} appeared; at worst "
        f"{max((pair.distance_mm for pair in result.pairs), default=0):.3f} mm and "
        f"{max((pair.turn_deg for pair in result.pairs), default=0):.3f}°"
    )
    if agree:
        return 0

    rows = [["stamp", "id", "mm", "degrees"]]
    for pair in sorted(wrong, key=excess, reverse=True)[:_ROWS_SHOWN]:
        ids = " became ".join(map(str, dict.fromkeys(pair.ids)))
        gaps = f"{pair.distance_mm:.3f}", f"{pair.turn_deg:.3f}"
        rows.append([format_stamp(pair.stamp_ns), ids, *gaps])
    for fate, poses in (("vanished", result.vanished), ("appeared", result.appeared)):
        rows += [[format_stamp(stamp), str(id_), fate, ""] for stamp, id_ in poses[:_ROWS_SHOWN]]
    print_table(rows)
    return 1
