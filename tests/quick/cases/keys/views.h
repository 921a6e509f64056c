void kitGetTable(unsigned (**rows)[2]);
