# The real adb server, which the end-to-end tests put in front of the virtual phone.
apt_install adb
# A real APK, with resources in many languages, for the reader of app labels.
apt_install android-framework-res
