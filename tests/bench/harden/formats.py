"""Has python3 use zlib or expat on a file, in the benchmark of hardening wrappers."""

import gzip
import sys
import zlib
from pathlib import Path
from xml.dom import minidom
from xml.etree import ElementTree
from xml.parsers import expat

data = Path(sys.argv[2]).read_bytes()
if sys.argv[1] == "zlib":
    for start in range(0, 2_000_000, 5000):
        piece = data[start : start + start % 7001]
        packer = zlib.compressobj(start % 9, zdict=data[:500])
        packed = packer.compress(piece) + packer.copy().flush()
        print(zlib.crc32(packed), zlib.adler32(zlib.decompressobj(zdict=data[:500]).decompress(packed)))
        print(gzip.decompress(gzip.compress(piece, mtime=0)) == piece)
else:
    print(sum(len(line.text) for line in ElementTree.fromstring(data)))
    for line in data.split(b"</line>")[1:2000]:
        print(minidom.parseString(line + b"</line>").toxml())
        try:
            expat.ParserCreate().Parse(line + b"</other>", True)
        except expat.ExpatError as error:
            print(error)
