# For "make edge-test". glibc's loader stands in for Android's, which only has to relocate the binary.
apt_install mksh qemu-user libc6-arm64-cross
