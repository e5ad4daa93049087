package tapir.helper.widgets;

import static android.view.WindowManager.LayoutParams.FLAG_NOT_FOCUSABLE;
import static android.view.WindowManager.LayoutParams.FLAG_NOT_TOUCHABLE;
import static android.view.WindowManager.LayoutParams.FLAG_NOT_TOUCH_MODAL;
import static org.robolectric.Shadows.shadowOf;

import android.app.UiAutomation;
import android.graphics.Rect;
import android.os.Looper;
import android.os.SystemClock;
import android.view.Display;
import android.view.InputEvent;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.view.View;
import android.view.ViewGroup;
import android.view.WindowManager;
import android.view.WindowManagerGlobal;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowAccessibilityWindowInfo;
import org.robolectric.shadows.ShadowLooper;
import org.robolectric.shadows.ShadowViewRootImpl;
import org.robolectric.util.ReflectionHelpers;
import tapir.helper.FakeSystem;

/**
 * Stands in for the window manager, so that dialogs and drop-downs are windows of their own. It
 * sends no events. Every animation has run to its end by the time an input returns.
 */
@Implements(UiAutomation.class)
public class Windows extends FakeSystem {
    private static final Duration FRAME = Duration.ofMillis(16);
    /** Longer than a click, a double tap or a filter is put off for. */
    private static final int STILL_FRAMES = 40;
    /** The flags for unimportant views and for ids, where they were before Android 13 and where they are since. */
    private static final int FETCH_ALL = 0x18 | 0x180;

    private static View touched;
    private static long lastTouchAt;

    /** Returns the root of each window that shows, topmost first. */
    static List<View> roots() {
        List<View> all = new ArrayList<>(ReflectionHelpers.<List<View>>getField(WindowManagerGlobal.getInstance(), "mViews"));
        all.removeIf(root -> !root.isAttachedToWindow() || root.getVisibility() != View.VISIBLE || has(root, FLAG_NOT_TOUCHABLE));
        return all.reversed();
    }

    private static boolean has(View root, int flags) {
        return (((WindowManager.LayoutParams) root.getLayoutParams()).flags & flags) != 0;
    }

    private static boolean modal(View root) {
        return !has(root, FLAG_NOT_FOCUSABLE | FLAG_NOT_TOUCH_MODAL);
    }

    private static View focused() {
        return roots().stream().filter(root -> !has(root, FLAG_NOT_FOCUSABLE)).findFirst().orElseThrow();
    }

    private static Rect bounds(View root) {
        int[] at = new int[2];
        root.getLocationOnScreen(at);
        return new Rect(at[0], at[1], at[0] + root.getWidth(), at[1] + root.getHeight());
    }

    /** Runs frames until nothing has moved for a while. */
    static void comeToRest() {
        for (int still = 0, last = 0; still < STILL_FRAMES; ) {
            shadowOf(Looper.getMainLooper()).idleFor(FRAME);
            ShadowLooper.getAllLoopers().forEach(looper -> shadowOf(looper).idle());
            int now = 0;
            for (View root : roots()) {
                stopDrawing(root);
                if (root.hasWindowFocus() != (root == focused())) {
                    Shadow.<ShadowViewRootImpl>extract(root.getViewRootImpl()).callWindowFocusChanged(root == focused());
                }
                now = 31 * now + animate(root);
            }
            still = now == last ? still + 1 : 0;
            last = now;
        }
    }

    /** The views' clock would never catch up with a finger if a frame took longer to draw than it lasts. */
    private static void stopDrawing(View root) {
        ReflectionHelpers.setField(ReflectionHelpers.<Object>getField(root, "mAttachInfo"), "mDisplayState", Display.STATE_OFF);
    }

    /** Moves scrollers on, as drawing would, and returns a digest of where everything is. */
    private static int animate(View view) {
        view.computeScroll();
        int digest = view.getTop() + 7 * view.getScrollX() + 13 * view.getScrollY();
        if (view instanceof android.widget.NumberPicker wheel) {
            digest += wheel.getValue() + 17 * ReflectionHelpers.<Integer>getField(wheel, "mCurrentScrollOffset");
        }
        for (int i = 0; view instanceof ViewGroup group && i < group.getChildCount(); i++) {
            digest = 31 * digest + animate(group.getChildAt(i));
        }
        return digest;
    }

    private static AccessibilityNodeInfo describe(View view) {
        ReflectionHelpers.setField(ReflectionHelpers.<Object>getField(view, "mAttachInfo"), "mAccessibilityFetchFlags", FETCH_ALL);
        return view.createAccessibilityNodeInfo();
    }

    /** Android leaves out what lies beneath a window that takes every touch. */
    @Implementation
    @Override
    protected List<AccessibilityWindowInfo> getWindows() {
        List<AccessibilityWindowInfo> windows = new ArrayList<>();
        for (View root : roots()) {
            AccessibilityWindowInfo window = AccessibilityWindowInfo.obtain();
            ShadowAccessibilityWindowInfo shadow = shadowOf(window);
            shadow.setType(AccessibilityWindowInfo.TYPE_APPLICATION);
            shadow.setId(root.getAccessibilityViewId() + 1);
            shadow.setLayer(roots().size() - windows.size());
            shadow.setActive(root == focused());
            shadow.setFocused(root == focused());
            shadow.setBoundsInScreen(bounds(root));
            shadow.setRoot(describe(root));
            windows.add(window);
            if (modal(root)) {
                break;
            }
        }
        return windows;
    }

    @Implementation
    @Override
    protected AccessibilityNodeInfo findFocus(int kind) {
        View focus = focused().findFocus();
        return focus == null ? null : describe(focus);
    }

    @Implementation
    @Override
    protected boolean injectInputEvent(InputEvent event, boolean sync) {
        if (event instanceof MotionEvent touch) {
            deliver(touch);
        } else {
            focused().dispatchKeyEvent((KeyEvent) event);
            comeToRest();
        }
        return true;
    }

    /** The views' clock runs only when it is told to, so it follows the real one while a finger moves. */
    private static void deliver(MotionEvent touch) {
        int action = touch.getAction();
        long now = System.nanoTime();
        shadowOf(Looper.getMainLooper()).idleFor(action == MotionEvent.ACTION_MOVE ? Duration.ofNanos(now - lastTouchAt) : Duration.ofMillis(1));
        lastTouchAt = now;
        if (action == MotionEvent.ACTION_DOWN) {
            touched = roots().stream().filter(root -> modal(root) || bounds(root).contains((int) touch.getX(), (int) touch.getY()))
                    .findFirst().orElse(focused());
        }
        MotionEvent local = MotionEvent.obtain(touch.getDownTime(), SystemClock.uptimeMillis(), action, touch.getX(), touch.getY(), 0);
        local.setSource(touch.getSource());
        local.offsetLocation(-bounds(touched).left, -bounds(touched).top);
        touched.dispatchTouchEvent(local);
        if (action == MotionEvent.ACTION_UP) {
            comeToRest();
        }
    }
}
