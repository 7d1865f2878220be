# lanescope debug examples/saxpy.py < examples/saxpy.gdb
break vfmacc if vl < 8
continue
print vx
watch y[1]
continue
why ::y[9]
back
print y[1]
quit
