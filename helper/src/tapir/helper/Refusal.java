package tapir.helper;

/** A request that was not carried out. Nothing has been sent to the screen when one is thrown. */
final class Refusal extends Exception {
    private static final long serialVersionUID = 1;

    /** Another program holds UiAutomation. */
    static final String TAKEN = "taken";
    /** The phone doesn't let the shell inject input. */
    static final String DENIED = "denied";
    /** No focused field accepts text this way. */
    static final String NO_FIELD = "no_field";
    /** No window can be read just now. */
    static final String BLANK = "blank";
    /** This phone can't do it, but the helper is otherwise sound. */
    static final String UNSUPPORTED = "unsupported";
    static final String BAD_REQUEST = "bad_request";

    final String code;

    Refusal(String code, String message) {
        super(message);
        this.code = code;
    }

    /** Says what was thrown and where. Messages can quote typed or shown text, so only a linker's is kept. */
    static String describe(Throwable e) {
        String what = e instanceof LinkageError ? e.toString() : e.getClass().getName();
        StackTraceElement[] stack = e.getStackTrace();
        return stack.length == 0 ? what : what + " at " + stack[0];
    }
}
