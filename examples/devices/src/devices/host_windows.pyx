cdef long page_size() noexcept nogil:
    return 4096
