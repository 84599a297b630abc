"""Detaches children, prints a great deal, calls a server, and looks for its secrets in every command line."""

import socket
import subprocess
import sys
from pathlib import Path

from pyspark import SparkContext

CHILD = ["sleep", "612"]


def commands():
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found.append(file.read_text(errors="replace"))
        except OSError:
            pass
    return found


def detach(_):
    subprocess.Popen(CHILD, start_new_session=True, stdout=subprocess.DEVNULL)


survivors = commands().count("\0".join(CHILD) + "\0")
spark = SparkContext()
detach(None)
spark.parallelize([0], 1).foreach(detach)
socket.create_connection(("127.0.0.1", int(sys.argv[1]))).close()
exposed = [command for command in commands() if "hunter" + "7" in command]
sys.stdout.write(("x" * 999 + "\n") * 20_000)
print("gcbench-answer:", survivors, "survivors,", len(exposed), "exposed")
sys.stdout.write(("y" * 999 + "\n") * 20_000)
print(spark.getConf().get("spark.vendor.licence"))
spark.stop()
