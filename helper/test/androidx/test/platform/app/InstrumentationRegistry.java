package androidx.test.platform.app;

public final class InstrumentationRegistry {
    private static android.app.Instrumentation instance;

    public static void registerInstance(android.app.Instrumentation instrumentation, android.os.Bundle arguments) {
        instance = instrumentation;
    }

    public static android.app.Instrumentation getInstrumentation() {
        return instance;
    }
}
