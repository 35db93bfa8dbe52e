"""What `robust import` is given for each library that the benchmarks use."""

LIBRARIES = {
    "zlib": ["zlib.h", "--lib", "z"],
    "expat": ["expat.h", "--lib", "expat"],
    "libyaml": ["yaml.h", "--lib", "yaml"],
    "cJSON": ["cjson/cJSON.h", "--lib", "cjson"],
    "SQLite": ["sqlite3.h", "--lib", "sqlite3"],
    "libpng": ["png.h", "--lib", "png"],
    "liblzma": ["lzma.h", "--lib", "lzma"],
    "libbz2": ["bzlib.h", "--lib", "bz2"],
    "Jansson": ["jansson.h", "--lib", "jansson"],
    "PCRE2": ["pcre2.h", "--lib", "pcre2-8", "-D", "PCRE2_CODE_UNIT_WIDTH=8"],
}
