robust_library(classifiers targets)
