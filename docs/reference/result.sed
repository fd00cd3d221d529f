# `result` has public members from a base in `detail`. This lets them escape the exclusion of that
# namespace, and keeps out what only `result` itself uses.
s/detail/internal/g
s/^protected:/private:/
s/^struct no_value .*//
/^\[\[noreturn\]\]/,/^}/s/.*//
s|^class basic_result|/** \\private */ &|
