"""The scalar core's instruction set: RV64GC with Zfh, Zba, Zbb, Zbs and Zicond. The table is in instructions/."""
