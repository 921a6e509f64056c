/** Words that are not ours to hand on. */
int kitRun(int times /**< nor are these */);
