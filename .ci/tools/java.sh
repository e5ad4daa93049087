# shellcheck shell=bash
# Maven and a JDK for helper/build.sh. Robolectric needs Java 21 to run the newest Android.

command -v mvn >/dev/null || apt_install maven
apt_install dexdump mksh

recent_jdk() {
	local home
	for home in "${JAVA_HOME:-}" /usr/lib/jvm/* "$TOOLS/openjdk/lib/jvm"; do
		if [ -x "$home/bin/javac" ] && grep -Eqs '^JAVA_VERSION="(2[1-9]|[3-9][0-9])' "$home/release"; then
			echo "$home"
			return
		fi
	done
	return 1
}

recent_jdk >/dev/null || conda_install openjdk 'openjdk=21'
JAVA_HOME=$(recent_jdk)
export JAVA_HOME MAVEN_REPOSITORY=$TOOLS/maven
