package io.trunkline.management.spi.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Level;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jboss.logmanager.ExtHandler;
import org.jboss.logmanager.ExtLogRecord;
import org.jboss.logmanager.LogContext;
import org.jboss.logmanager.Logger;
import org.junit.jupiter.api.Test;

class LoggingTest {
    private final AtomicLong nowMillis = new AtomicLong();
    private final Deque<Runnable> timer = new ArrayDeque<>();
    private final RepeatLimiter limiter = new RepeatLimiter(nowMillis::get, timer::add);
    private final List<String> written = new ArrayList<>();
    private final LogContext context = LogContext.create(true);
    private final Logger log = context.getLogger("app.orders");

    LoggingTest() {
        context.getLogger("").addHandler(limiter);
        limiter.addHandler(new ExtHandler() {
            @Override
            protected void doPublish(ExtLogRecord record) {
                written.add(record.getMessage());
            }
        });
    }

    private void pass(long millis) {
        nowMillis.addAndGet(millis);
        timer.remove().run();
    }

    @Test
    void likeWarningsAreCountedAfterTheFirstFew() {
        for (int i = 1; i <= 100; i++) {
            log.warning("queue 'q-" + (char) ('A' + i % 26) + "' refused event " + i);
        }
        log.warning("something else");
        pass(RepeatLimiter.WINDOW_MILLIS - 1);
        assertThat(written).hasSize(RepeatLimiter.BURST + 1).endsWith("something else");

        pass(1);
        assertThat(written).endsWith("Left out 90 more like this within a minute: queue 'q-W' refused event 100");
        assertThat(timer).isEmpty();

        log.warning("queue 'q' refused event 101");
        assertThat(written).endsWith("queue 'q' refused event 101");
        var control = new LogControl(context, limiter);
        assertThat(List.of(control.getWarnings(), control.getSuppressed())).containsExactly(102L, 90L);
    }

    @Test
    void informationIsNeverLeftOut() {
        IntStream.range(0, 100).forEach(i -> log.info("again"));

        assertThat(written).hasSize(100);
    }

    @Test
    void endlessVarietyIsBoundedTooAndHidesNoError() {
        var random = new Random(1);
        for (int i = 0; i < 3 * RepeatLimiter.MOST_KINDS; i++) {
            log.warning(random.ints(12, 'a', 'z').mapToObj(Character::toString).collect(Collectors.joining()));
        }
        log.severe("the disk has failed");

        assertThat(written)
                .hasSize(RepeatLimiter.MOST_KINDS + RepeatLimiter.BURST + 1)
                .endsWith("the disk has failed");
    }

    @Test
    void levelsStayListedWhileNothingLogsThere() {
        var control = new LogControl(context, limiter);
        control.setLevel("quiet", "DEBUG");
        context.getLogger("canary").setLevel(Level.FINE);

        await().until(() -> {
            System.gc();
            return !Collections.list(context.getLoggerNames()).contains("canary");
        });

        assertThat(control.getLevels()).contains("quiet=DEBUG");
    }

    @Test
    void levelsChangeAtOnceAndResetToThoseOfTheStart() {
        context.getLogger("app").setLevel(org.jboss.logmanager.Level.WARN);
        var control = new LogControl(context, limiter);

        control.setLevel("app", "debug");
        control.setLevel("root", "ERROR");
        assertThat(log.isLoggable(Level.FINE)).isTrue();
        assertThat(control.getLevels()).containsExactly("root=ERROR", "app=DEBUG");

        control.resetLevel("app");
        control.resetLevel("root");
        assertThat(control.getLevels()).containsExactly("root=INFO", "app=WARN");
        assertThatThrownBy(() -> control.setLevel("app", "loud")).hasMessageContainingAll("loud", "DEBUG");
        assertThatThrownBy(() -> control.setLevel("", "INFO")).hasMessageContaining("root");
    }
}
