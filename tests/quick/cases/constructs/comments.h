/**
 * \brief Adds one. A comment may hold """quotes""" and a backslash \ too.
 *
 * \param[in] value The number to start from.
 * \return The next one.
 */
int kitNext(int value);

/// A place on a line.
typedef struct {
  int x; ///< How far along.
} kitPlace;
