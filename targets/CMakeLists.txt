robust_library(targets typevalues)
