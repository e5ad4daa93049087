#!/bin/sh
# install.sh BINARY PREFIX copies Tapir and its shell completions under PREFIX.
set -eu
binary=$1 prefix=$2
# zsh and dash pass PREFIX=~/x on as it is, which would make a folder called "~".
case $prefix in
\~ | \~/*) prefix=$HOME${prefix#?} ;;
esac

mkdir -p "$prefix/bin"
# A rename, so that a Tapir that is running keeps its own file.
cp "$binary" "$prefix/bin/.tapir.new"
chmod 755 "$prefix/bin/.tapir.new"
mv -f "$prefix/bin/.tapir.new" "$prefix/bin/tapir"

for place in bash:bash-completion/completions/tapir zsh:zsh/site-functions/_tapir fish:fish/vendor_completions.d/tapir.fish; do
	file=$prefix/share/${place#*:}
	mkdir -p "$(dirname "$file")"
	"$binary" completion "${place%%:*}" >"$file"
done

echo "Installed $prefix/bin/tapir"
case :$PATH: in
*:"$prefix/bin":*) ;;
*) echo "That folder is not on your PATH. Add it with: export PATH=\"$prefix/bin:\$PATH\"" ;;
esac
