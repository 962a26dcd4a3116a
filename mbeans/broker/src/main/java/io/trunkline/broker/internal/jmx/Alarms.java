package io.trunkline.broker.internal.jmx;

import static java.util.Objects.requireNonNull;

import io.trunkline.base.spi.jmx.EmittingMBean;
import io.trunkline.broker.internal.jmx.AlarmRules.Alarm;
import io.trunkline.broker.internal.jmx.AlarmRules.Limits;
import io.trunkline.broker.spi.model.StoreSettings;
import java.lang.System.Logger.Level;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Keeps the alarms that are raised, and announces each change. One thread does the checking. */
final class Alarms implements AlarmsMXBean {
    private static final System.Logger LOG = System.getLogger("io.trunkline.broker.alarms");
    private static final String RAISED = "trunkline.alarm.raised.";
    private static final String CLEARED = "trunkline.alarm.cleared.";

    /** A store, or the broker itself. */
    private record Subject(String name, String label, AlarmRules rules, Map<Alarm, AlarmInfo> raised) {
        Subject(String name, String label) {
            this(name, label, new AlarmRules(), new EnumMap<>(Alarm.class));
        }
    }

    private final StoreMetrics source;
    private final Supplier<String> journalProblem;
    private final Map<String, Subject> stores = new HashMap<>();
    private final Subject broker = new Subject("", "the broker");
    final EmittingMBean bean;
    private volatile Limits limits = new Limits(90, 60_000);
    private volatile List<AlarmInfo> active = List.of();

    Alarms(StoreMetrics source, Supplier<String> journalProblem) {
        this.source = source;
        this.journalProblem = journalProblem;
        bean = new EmittingMBean(
                this,
                AlarmsMXBean.class,
                Runnable::run,
                "An alarm was raised or cleared; the user data is the store's name",
                Stream.of(Alarm.values())
                        .map(StoreSettings::word)
                        .flatMap(kind -> Stream.of(RAISED + kind, CLEARED + kind)));
        configure("trunkline.alarm.nearly.full.percent", text -> setNearlyFullPercent(Integer.parseInt(text)));
        configure("trunkline.alarm.unconsumed.millis", text -> setUnconsumedMillis(Long.parseLong(text)));
    }

    /** A mistake here is no reason to keep the broker from starting. */
    private static void configure(String property, Consumer<String> setter) {
        String text = System.getProperty(property);
        try {
            if (text != null) {
                setter.accept(text.strip());
            }
        } catch (IllegalArgumentException e) {
            String reason = e instanceof NumberFormatException ? "it takes a whole number" : e.getMessage();
            LOG.log(Level.WARNING, () -> property + "=" + text + " is ignored: " + reason);
        }
    }

    void check(long nowMillis) {
        List<Runnable> news = new ArrayList<>();
        Set<String> gone = new HashSet<>(stores.keySet());
        for (StoreMetrics.Reading reading : source.read()) {
            StoreSettings settings = reading.settings();
            gone.remove(settings.label());
            Subject subject = stores.computeIfAbsent(settings.label(), label -> new Subject(settings.name(), label));
            update(subject, subject.rules().judge(settings, reading.figures(), limits, nowMillis), news);
        }
        if (!gone.isEmpty()) {
            // One that was only slow to answer keeps its alarms.
            source.stores().all().forEach(store -> gone.remove(store.label()));
            gone.forEach(label -> update(requireNonNull(stores.remove(label)), Map.of(), news));
        }
        String problem = journalProblem.get();
        update(
                broker,
                problem.isEmpty() ? Map.of() : Map.of(Alarm.JOURNAL, "rejects events for the disk: " + problem),
                news);
        active = Stream.concat(Stream.of(broker), stores.values().stream())
                .flatMap(subject -> subject.raised().values().stream())
                .sorted(Comparator.comparing(AlarmInfo::since).thenComparing(AlarmInfo::store))
                .toList();
        // A listener that reads Active finds what it has been told.
        news.forEach(Runnable::run);
    }

    private void update(Subject subject, Map<Alarm, String> holding, List<Runnable> news) {
        for (Alarm alarm : Alarm.values()) {
            String finding = holding.get(alarm);
            AlarmInfo before = subject.raised().get(alarm);
            if (finding != null) {
                String text = subject.label() + " " + finding;
                String since = before == null
                        ? Instant.now().truncatedTo(ChronoUnit.SECONDS).toString()
                        : before.since();
                subject.raised().put(alarm, new AlarmInfo(subject.name(), StoreSettings.word(alarm), since, text));
                if (before == null) {
                    news.add(() -> announce(RAISED, alarm, subject, text));
                }
            } else if (before != null) {
                subject.raised().remove(alarm);
                String text = "the alarm '" + before.kind() + "' of " + subject.label() + " is cleared";
                news.add(() -> announce(CLEARED, alarm, subject, text));
            }
        }
    }

    private void announce(String change, Alarm alarm, Subject subject, String text) {
        // Queues are made to wait for their consumers, so that is no news for the log.
        if (alarm != Alarm.UNCONSUMED) {
            LOG.log(change.equals(RAISED) ? Level.WARNING : Level.INFO, () -> text);
        }
        bean.emit(change + StoreSettings.word(alarm), text, subject.name());
    }

    @Override
    public List<AlarmInfo> getActive() {
        return active;
    }

    @Override
    public int getActiveCount() {
        return active.size();
    }

    @Override
    public int getNearlyFullPercent() {
        return limits.nearlyFullPercent();
    }

    @Override
    public synchronized void setNearlyFullPercent(int percent) {
        if (percent < 1 || percent > 100) {
            throw new IllegalArgumentException("NearlyFullPercent takes 1 to 100, not " + percent);
        }
        limits = new Limits(percent, limits.unconsumedMillis());
    }

    @Override
    public long getUnconsumedMillis() {
        return limits.unconsumedMillis();
    }

    @Override
    public synchronized void setUnconsumedMillis(long millis) {
        if (millis < 0) {
            throw new IllegalArgumentException("UnconsumedMillis takes 0 or more, not " + millis);
        }
        limits = new Limits(limits.nearlyFullPercent(), millis);
    }
}
