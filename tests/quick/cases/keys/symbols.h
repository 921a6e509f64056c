int upper(int letter);
