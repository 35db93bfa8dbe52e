"""Work for python3 in the benchmark of hardening wrappers: text, dictionaries, JSON and regular expressions."""

import collections
import json
import re
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    lines = file.readlines()[:80000]
counts = collections.Counter(word for line in lines for word in line.split())
records = json.loads(json.dumps([{"number": i, "text": line, "share": i / 7} for i, line in enumerate(lines)]))
print(counts.most_common(100), len(re.findall(r"a\w+e", "".join(lines))))
for record in sorted(records, key=lambda record: record["text"]):
    print(f"{record['number']:8} {record['share']:.3f} {record['text'].upper()}", end="")
