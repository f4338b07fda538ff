# Without contraction, floating-point results are the same on every processor.
CFLAGS = -std=c99 -O2 -Wall -Wextra -ffp-contract=off
SUFFIX = $(if $(filter Darwin,$(shell uname)),dylib,$(if $(filter Windows_NT,$(OS)),dll,so))

my-policy.$(SUFFIX): policy.c cirrosim.h
	$(CC) $(CFLAGS) -shared -fPIC policy.c -o $@ -lm
