cdef long page_size() noexcept nogil
