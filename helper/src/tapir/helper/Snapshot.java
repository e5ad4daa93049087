package tapir.helper;

/** One reading of the screen. */
final class Snapshot {
    int width, height, rotation;
    /** There is no whole tree of the window in front. */
    boolean blank = true;
    /** The id of the window that has the input focus if it is an app's, or else empty. */
    String appWindow = "";
    /** Every window, as "uiautomator dump --windows" writes them. */
    String xml = "";
    /** What the windows in use hold. The status bar and the keyboard's keys are left out. */
    String content = "";
    /** The content without what time alone changes: digits, and how far a bar has run. */
    String shape = "";
    /** Which endless progress indicators are showing; empty if none is. */
    String spinners = "";
    /** Equal in two readings in a row if their content is. */
    int version;
}
