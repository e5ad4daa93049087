"""Writes a small shard with the tfrecord library, for the Go reader to read."""

import gzip
import sys

from tfrecord import TFRecordWriter

path = sys.argv[1]
writer = TFRecordWriter(path + ".plain")
for episode, step, kind in [("18446744073709551615", 0, 4), ("18446744073709551615", 1, 3), ("7", 0, 10)]:
    writer.write({
        "episode_id": (episode.encode(), "byte"),
        "goal_info": ("Find a café".encode(), "byte"),
        "current_activity": (b"com.android.chrome/Main", "byte"),
        "step_id": (step, "int"),
        "episode_length": (2, "int"),
        "image/height": (3, "int"),
        "image/width": (2, "int"),
        "image/channels": (3, "int"),
        "image/encoded": (bytes(range(18)), "byte"),
        "image/ui_annotations_positions": ([0.125, 0.25, 0.5, 0.75, 0, 0, 0.5, 0.5], "float"),
        "image/ui_annotations_text": ([b"Search", b""], "byte"),
        "image/ui_annotations_ui_types": ([b"TEXT", b"ICON_MIC"], "byte"),
        "results/action_type": (kind, "int"),
        "results/type_action": (b"tea" if kind == 3 else b"", "byte"),
        "results/yx_touch": ([0.75, 0.5] if kind == 4 else [-1, -1], "float"),
        "results/yx_lift": ([0.25, 0.5] if kind == 4 else [-1, -1], "float"),
    })
writer.close()
with open(path + ".plain", "rb") as plain, gzip.open(path, "wb") as packed:
    packed.write(plain.read())
