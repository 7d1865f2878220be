# lanescope debug examples/ascend_add.py --run 2 < examples/ascend_add.gdb
core 1
break Add
continue
step
print z_tile[0:4]
why z_tile[2]
