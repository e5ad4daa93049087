package tapir.helper;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertTrue;

import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.Before;
import org.junit.Test;

/** Plays timelines of changes and events on a simulated clock. An action is made at 0. */
public class SettlerTest {
    private static final int CHANGE = 600, MOTION = 2000, LOADING = 8000;

    private static final class Timeline implements Settler.Screen {
        final TreeMap<Long, String> shown = new TreeMap<>();
        final TreeSet<Long> events = new TreeSet<>();
        long now = -1000;
        long readCost = 15;
        int reads;

        void show(long at, String text) {
            shown.put(at, text);
            events.add(at);
        }

        /** Shows something else in each frame, and then comes to rest, with no event. */
        void moveSilently(int begins, int ends, String atRest) {
            for (int t = begins; t < ends; t += 16) {
                shown.put((long) t, "moving" + ".".repeat(t));
            }
            shown.put((long) ends, atRest);
        }

        @Override
        public long now() {
            return now;
        }

        @Override
        public long events() {
            return events.headSet(now, true).size();
        }

        @Override
        public long lastEventAt() {
            return events() == 0 ? Long.MIN_VALUE : events.floor(now);
        }

        @Override
        public void await(long seen, long until) {
            if (events() == seen && now < until) {
                Long next = events.higher(now);
                now = next == null ? until : Math.min(next, until);
            }
        }

        @Override
        public Snapshot read() {
            Snapshot s = new Snapshot();
            s.content = shown.floorEntry(now).getValue();
            s.shape = s.content.replaceAll("[0-9]", "");
            s.spinners = s.content.contains("spinner") ? "spinner" : "";
            s.blank = s.content.isEmpty();
            now += readCost;
            reads++;
            return s;
        }
    }

    private final Timeline screen = new Timeline();
    private final Settler settler = new Settler(screen);
    private final TreeMap<Long, Integer> announced = new TreeMap<>();

    @Before
    public void showTheFirstScreen() {
        screen.shown.put(-2000L, "home");
    }

    private String actAndSettle() throws InterruptedException {
        if (screen.now < 0) {
            settler.first(0);
            screen.now = 0;
        }
        settler.acted();
        return settler.settle(CHANGE, MOTION, LOADING, version -> announced.put(screen.now, version)).content;
    }

    private void assertEndedBetween(long from, long to) {
        assertTrue("ended at " + screen.now, from <= screen.now && screen.now <= to);
    }

    @Test
    public void aTransitionIsLeftWithin150MsOrThreeReadingsOfItsLastEvent() throws InterruptedException {
        for (int cost : new int[] {15, 75}) {
            for (int ends = 10; ends < 1500; ends += 7) {
                SettlerTest run = new SettlerTest();
                run.showTheFirstScreen();
                run.screen.readCost = cost;
                for (int t = 5; t < ends; t += 100) {
                    run.screen.show(t, "sliding" + ".".repeat(t));
                }
                run.screen.show(ends, "display");
                assertEquals("display", run.actAndSettle());
                assertFalse(run.settler.busy());
                // One reading may be under way as it ends, and two must then agree.
                run.assertEndedBetween(ends + Settler.QUIET_MS, ends + Math.max(150, 3 * cost));
            }
        }
    }

    @Test
    public void theClickEventIsNotTakenForTheNextScreen() throws InterruptedException {
        screen.events.add(5L);
        screen.show(450, "display");
        assertEquals("display", actAndSettle());
        assertEndedBetween(450, 600);
    }

    @Test
    public void aTapOnNothingCostsOnlyTheWaitForAChange() throws InterruptedException {
        assertEquals("home", actAndSettle());
        assertFalse(settler.busy());
        assertEndedBetween(CHANGE, CHANGE + 50);
    }

    @Test
    public void aChangeOfDigitsIsAChange() throws InterruptedException {
        screen.shown.put(-2000L, "1");
        screen.show(20, "12");
        assertEquals("12", actAndSettle());
        assertEndedBetween(20, 170);
    }

    @Test
    public void aSilentSpinnerIsWaitedFor() throws InterruptedException {
        screen.show(20, "spinner");
        screen.show(5000, "results");
        assertEquals("results", actAndSettle());
        assertFalse(settler.busy());
        assertEndedBetween(5000, 5150);
    }

    @Test
    public void aSpinnerThatGoesWithoutAnEventIsNoticed() throws InterruptedException {
        screen.show(20, "spinner");
        screen.shown.put(1000L, "results");
        assertEquals("results", actAndSettle());
        assertEndedBetween(1000, 1050 + Settler.POLL_MS);
    }

    @Test
    public void anEndlessSpinnerIsReportedAndPaidForOnce() throws InterruptedException {
        screen.show(20, "spinner");
        actAndSettle();
        assertTrue(settler.busy());
        assertEndedBetween(LOADING, LOADING + 50);

        long again = screen.now;
        screen.show(again + 20, "spinner and menu");
        assertEquals("spinner and menu", actAndSettle());
        assertTrue(settler.busy());
        assertEndedBetween(again, again + 170);
    }

    @Test
    public void aStopwatchIsNotWaitedFor() throws InterruptedException {
        for (int t = 10; t < 10_000; t += 30) {
            screen.show(t, "elapsed " + t);
        }
        actAndSettle();
        assertFalse(settler.busy());
        assertEndedBetween(0, 500);
    }

    @Test
    public void aTickIsNotTakenForTheActionsEffect() throws InterruptedException {
        screen.shown.put(-2000L, "video 1");
        screen.show(-500, "video 2");
        screen.show(30, "video 3");
        screen.show(400, "comments");
        settler.first(0);
        screen.now = -15;
        settler.current();
        assertEquals("comments", actAndSettle());
    }

    @Test
    public void endlessMotionHitsTheBoundAndThenAShorterOne() throws InterruptedException {
        for (int t = 10; t < 10_000; t += 50) {
            screen.show(t, "ticker" + ".".repeat(t));
        }
        actAndSettle();
        assertTrue(settler.busy());
        assertEndedBetween(MOTION, MOTION + 150);

        long again = screen.now;
        actAndSettle();
        assertTrue(settler.busy());
        assertEndedBetween(again, again + Settler.RESTLESS_MS + 150);
    }

    @Test
    public void theGapBetweenTwoWindowsIsNotAScreen() throws InterruptedException {
        screen.show(20, "");
        screen.show(900, "camera");
        assertEquals("camera", actAndSettle());
        assertTrue("read " + screen.reads + " times", screen.reads < 8);
    }

    @Test
    public void aChangeWithNoEventIsFoundBeforeAnAction() throws InterruptedException {
        int version = settler.first(0).version;
        screen.shown.put(200L, "pop-up");
        screen.now = 100;
        assertEquals(version, settler.current().version);
        screen.now = 200;
        assertNotEquals(version, settler.current().version);
    }

    @Test
    public void aLaterLookAtAnUnchangedScreenTakesOneReading() throws InterruptedException {
        screen.show(20, "display");
        actAndSettle();
        long later = screen.now += 2000;
        assertEquals("display", settler.settle(0, MOTION, LOADING, null).content);
        assertEquals(later + screen.readCost, screen.now);
    }

    @Test
    public void theEndOfATransitionIsAnnouncedBeforeTheWaitIsOver() throws InterruptedException {
        for (int t = 5; t < 600; t += 50) {
            screen.show(t, "sliding" + ".".repeat(t));
        }
        screen.show(600, "display");
        actAndSettle();
        assertEquals(1, announced.size());
        assertTrue(announced.firstKey() > 600 && announced.firstKey() <= screen.now - Settler.AGREE_MS);
        assertEquals(settler.current().version, (int) announced.firstEntry().getValue());
    }

    /** The race's figures come from internal/sim/helper, which must not be quicker than this class. */
    @Test
    public void theRacesTransitionIsSettledAndListedAsSoonAsItsModelSays() throws InterruptedException {
        final int ends = 300, listing = 45, modelled = ends + Settler.QUIET_MS;
        for (int between : new int[] {0, 16, 50, 100}) {
            SettlerTest run = new SettlerTest();
            run.showTheFirstScreen();
            run.screen.moveSilently(1, ends, "display");
            for (long t = ends; between > 0 && t > 0; t -= between) {
                run.screen.events.add(t);
            }
            assertEquals("display", run.actAndSettle());
            long settled = run.screen.now, listedFrom = settled;
            if (run.announced.containsValue(run.settler.current().version)) {
                listedFrom = run.announced.lastKey();
            }
            long ready = Math.max(settled, listedFrom + listing);
            assertTrue("ready at " + ready + " with " + between + " ms between events", ready <= modelled);
        }
    }

    @Test
    public void flingsAndTransitionsThatSendNoEventsAreWaitedOut() throws InterruptedException {
        Random random = new Random(1);
        for (int i = 0; i < 1000; i++) {
            SettlerTest run = new SettlerTest();
            run.showTheFirstScreen();
            run.screen.readCost = 5 + random.nextInt(120);
            int begins = random.nextInt(400);
            if (random.nextBoolean()) { // a transition, with a gap between its two windows
                run.screen.shown.put((long) begins, "");
                begins += 1 + random.nextInt(300);
            }
            run.screen.moveSilently(begins, begins + 20 + random.nextInt(1400), "at rest");
            assertEquals("case " + i, "at rest", run.actAndSettle());
            assertTrue(run.announced.size() <= Settler.MOST_ANNOUNCEMENTS);
            assertFalse(run.settler.busy());

            int judged = run.settler.current().version, again = (int) run.screen.now + 1;
            run.screen.moveSilently(again, again + 300, "further on");
            run.screen.now = again + random.nextInt(600);
            assertNotEquals("case " + i + " moved again", judged, run.settler.current().version);
        }
    }
}
