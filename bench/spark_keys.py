"""Prints the names of Spark's own settings: spark_keys.py SPARK_HOME... > harness/model/src/scenario/spark_keys.txt"""

import re
import sys
import zipfile
from pathlib import Path

# A string in a class file's constant pool: its tag, its length and its text.
CONSTANT = re.compile(rb"\x01\x00(.)(spark\.[a-z][A-Za-z0-9._-]*)", re.DOTALL)


def keys_in(jar: Path) -> set[str]:
    keys = set()
    with zipfile.ZipFile(jar) as archive:
        for name in archive.namelist():
            for length, text in CONSTANT.findall(archive.read(name)) if name.endswith(".class") else []:
                if length[0] == len(text) and text[-1:].isalnum():
                    keys.add(text.decode().removeprefix("spark."))
    return keys


if __name__ == "__main__":
    jars = [jar for home in sys.argv[1:] for jar in Path(home, "jars").glob("spark-*.jar")]
    print("\n".join(sorted(set().union(*map(keys_in, jars)))))
