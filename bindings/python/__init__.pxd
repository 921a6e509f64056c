# Lets Cython cimport from this package before its __init__.py exists.
