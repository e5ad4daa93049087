package tapir.helper;

/** Writes well-formed XML whatever an app's text holds. Android's serializer throws on a lone surrogate. */
final class Xml {
    private final StringBuilder out = new StringBuilder(1 << 15);

    Xml open(String tag) {
        out.append('<').append(tag);
        return this;
    }

    /** Adds an attribute to the tag just opened. Null is written as empty. */
    Xml set(String name, Object value) {
        out.append(' ').append(name).append("=\"");
        String text = value == null ? "" : value.toString();
        for (int i = 0; i < text.length(); ) {
            int c = text.codePointAt(i);
            i += Character.charCount(c);
            if (c == '&' || c == '<' || c == '>' || c == '"' || c == '\t' || c == '\n' || c == '\r') {
                out.append("&#").append(c).append(';');
            } else if (c < ' ' || c >= 0xD800 && c <= 0xDFFF || c == 0xFFFE || c == 0xFFFF) {
                out.append('.'); // as uiautomator does
            } else {
                out.appendCodePoint(c);
            }
        }
        out.append('"');
        return this;
    }

    Xml enter() {
        out.append('>');
        return this;
    }

    Xml close(String tag) {
        out.append("</").append(tag).append('>');
        return this;
    }

    int length() {
        return out.length();
    }

    String since(int length) {
        return out.substring(length);
    }

    @Override
    public String toString() {
        return out.toString();
    }
}
