package tapir.helper;

/**
 * Decides when the screen has settled.
 *
 * <p>It has when two readings agree and accessibility events have stopped. Silence alone proves
 * nothing: Compose sends no events unless an accessibility service is on. If events or changes don't
 * stop, it has when two readings in a row have the same shape, which lets a stopwatch or a video
 * through. A spinner is looked for in the tree.
 */
final class Settler {
    /** A view sends at most one event in 100 ms, so a shorter silence proves nothing. */
    static final int QUIET_MS = 120;
    /** How far apart two readings must be to show that nothing moves: three frames. */
    static final int AGREE_MS = 50;
    /** How often a screen that keeps sending events is read. */
    static final int SAMPLE_MS = 200;
    /** How often a silent screen that isn't ready is read, since not every change sends an event. */
    static final int POLL_MS = 400;
    /** The bound on motion for a screen that has already outlasted the full one. */
    static final int RESTLESS_MS = 500;
    /**
     * How often one wait tells its listener, which would otherwise hear of every frame of a silent fling.
     * A transition seems to end after each of its events, so this is enough for one of 400 ms.
     */
    static final int MOST_ANNOUNCEMENTS = 5;

    /** Hears of a new reading that will be the result of a wait, unless the screen changes again. */
    interface Listener {
        void settling(int version);
    }

    /** The screen and the clock. Times are in milliseconds. */
    interface Screen {
        long now();

        /** How many events there have been. */
        long events();

        long lastEventAt();

        /** Returns when there have been more events than seen, or at the time given. */
        void await(long seen, long until) throws InterruptedException;

        Snapshot read();
    }

    private final Screen screen;
    private Snapshot last = new Snapshot();
    private long eventsAtLast = -1;
    private long readCost;
    /** When the last reading began, and the first of those since the action that agree with it. */
    private long readAt, sameSince;
    private long actedAt = Long.MIN_VALUE;
    private int announced, announcementsLeft;
    private boolean busy;
    private boolean ticking;
    private boolean restless;
    /** Some apps leave a spinner showing for good. It is waited for once. */
    private String endlessSpinners = "";

    Settler(Screen screen) {
        this.screen = screen;
    }

    /** Returns the first readable screen: Android lists no windows for a moment after connecting. */
    Snapshot first(int bound) throws InterruptedException {
        long end = screen.now() + bound;
        while (read().blank && screen.now() < end) {
            screen.await(eventsAtLast, Math.min(end, screen.now() + QUIET_MS / 4));
        }
        return last;
    }

    /** Reads the screen as it is. It may have changed without an event. */
    Snapshot current() {
        Snapshot before = last;
        read();
        ticking |= last.shape.equals(before.shape) && !last.content.equals(before.content);
        return last;
    }

    /** Notes that input was just sent, whose first event may be still to come. */
    void acted() {
        actedAt = screen.now();
        sameSince = Long.MAX_VALUE;
    }

    /** Reports whether the last wait ran out. */
    boolean busy() {
        return busy;
    }

    /**
     * Waits for the screen to settle, and returns it. With all three at 0 it is read at once.
     *
     * @param change how long to wait for it to differ from the last reading
     * @param motion how long to wait for it to stop moving
     * @param loading how long to wait for a spinner to go
     * @param listener may be null
     */
    Snapshot settle(int change, int motion, int loading, Listener listener) throws InterruptedException {
        busy = false;
        if (change == 0 && motion == 0 && loading == 0) {
            return read();
        }
        Snapshot before = last;
        announced = before.version;
        announcementsLeft = listener == null ? 0 : MOST_ANNOUNCEMENTS;
        long start = screen.now();
        int allowance = restless ? Math.min(motion, RESTLESS_MS) : motion;
        long end = start + allowance;
        for (Snapshot previous = null; ; previous = last) {
            boolean quiet = sample(end, listener);
            boolean steady = quiet || previous != null && previous.shape.equals(last.shape);
            long now = screen.now();
            long waitUntil = now;
            if (unchanged(before)) {
                waitUntil = start + change;
            }
            if (!last.spinners.isEmpty() && !last.spinners.equals(endlessSpinners)) {
                waitUntil = Math.max(waitUntil, start + loading);
            }

            if (now < waitUntil) {
                screen.await(eventsAtLast, Math.min(waitUntil, now + (unchanged(before) ? AGREE_MS : POLL_MS)));
                end = screen.now() + allowance; // what follows the wait has its own time to settle
            } else if (steady && !last.blank || now >= end) {
                ticking = steady && (!quiet || ticking && last.shape.equals(before.shape));
                restless = !steady || last.blank;
                endlessSpinners = last.spinners;
                busy = restless || !last.spinners.isEmpty();
                return last;
            } else if (last.blank) {
                screen.await(eventsAtLast, Math.min(end, now + POLL_MS));
            }
        }
    }

    private boolean unchanged(Snapshot before) {
        return ticking ? last.shape.equals(before.shape) : last.content.equals(before.content);
    }

    /**
     * Reads the screen, and reports whether it was still and events had stopped. The readings are
     * timed to finish as the silence becomes long enough, so that the waits overlap.
     */
    private boolean sample(long end, Listener listener) throws InterruptedException {
        long latest = Math.min(end, screen.now() + SAMPLE_MS);
        long twoReadings = Math.max(AGREE_MS, readCost) + readCost;
        while (true) {
            long seen = screen.events();
            long due = Math.min(quietAt() - Math.min(twoReadings, QUIET_MS), latest);
            if (screen.now() >= due) {
                break;
            }
            screen.await(seen, due);
        }
        boolean fellSilent = screen.now() >= quietAt() - Math.min(twoReadings, QUIET_MS);
        read();
        if (fellSilent && last.version != announced && announcementsLeft > 0) {
            announced = last.version;
            announcementsLeft--;
            listener.settling(announced);
        }
        if (!still()) {
            screen.await(eventsAtLast, sameSince + AGREE_MS);
            if (screen.events() == eventsAtLast) {
                read();
            }
        }
        screen.await(eventsAtLast, quietAt());
        return still() && screen.events() == eventsAtLast;
    }

    private boolean still() {
        return readAt - sameSince >= AGREE_MS;
    }

    private long quietAt() {
        return Math.max(screen.lastEventAt(), actedAt) + QUIET_MS;
    }

    private Snapshot read() {
        long start = screen.now();
        eventsAtLast = screen.events();
        Snapshot next = screen.read();
        readCost = screen.now() - start;
        next.version = last.version + (last.version == 0 || !next.content.equals(last.content) ? 1 : 0);
        readAt = start;
        sameSince = next.version == last.version ? Math.min(sameSince, start) : start;
        last = next;
        return next;
    }
}
