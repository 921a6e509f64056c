void kitDouble(long* value);
