# The real adb server, which the end-to-end tests put in front of the virtual phone.
apt_install adb
