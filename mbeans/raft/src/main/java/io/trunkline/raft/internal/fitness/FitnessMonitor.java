package io.trunkline.raft.internal.fitness;

import io.trunkline.raft.internal.fitness.StallTimer.Progress;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.ratis.server.protocol.TermIndex;
import org.jspecify.annotations.Nullable;

/**
 * Judges this voter's {@link Fitness}, and who should lead. One thread ticks it, and any may ask. It reads no clock, so if
 * that thread is held up by a hung disk, the last verdict stands.
 *
 * <p>A voter's patience is the election timeout plus one second. It is sick when a write or sync takes that long, or when
 * its commits, reads or a lane stand still for twice as long. After three times as long, every node's health check fails.
 * A leader that is only busy, as with restoring or purging a large backlog, is not sick.
 */
public final class FitnessMonitor {
    /** How long a voter that was sick gives way to those that were not. */
    private static final long RECOVERED_MILLIS = 30_000;

    /** After this long without a leader, any leader is better than none. */
    private static final long CHOOSY_MILLIS = 5_000;

    /** A stall this long may be a dead thread of Ratis's, which only a restart of the replica repairs. */
    private static final long STUCK_MILLIS = 30_000;

    private static final long NEVER = Long.MAX_VALUE / 2;

    /** A voter that lacks more entries than this would keep the group waiting while it catches up. */
    private static final long MOST_LAG = 64;

    /**
     * What a running replica shows at one moment.
     *
     * @param fault what makes it sick without further waiting
     * @param journalTrouble why its journal does not write
     * @param shortage why its disk is nearly full
     * @param laneSteps how far each of the node's lanes has got
     */
    public record Vitals(
            Optional<String> fault,
            Optional<String> journalTrouble,
            Optional<String> shortage,
            Progress logSyncs,
            Progress commits,
            Progress reads,
            List<Long> laneSteps,
            boolean knowsLeader) {}

    private record Verdict(
            Fitness fitness, String problem, String warning, long stalledMillis, long laneMillis, boolean choosy) {}

    private final long patienceMillis;
    private final StallTimer journal = new StallTimer();
    private final StallTimer logSyncs = new StallTimer();
    private final StallTimer commits = new StallTimer();
    private final StallTimer reads = new StallTimer();
    private final StallTimer uncalled = new StallTimer();
    private final StallTimer leaderless = new StallTimer();
    private final Map<Integer, StallTimer> lanes = new HashMap<>();
    private String lastSymptom = "";
    private long wellMillis = NEVER;
    private volatile boolean crashed;
    private volatile Verdict verdict = new Verdict(Fitness.FIT, "", "", 0, 0, true);

    public FitnessMonitor(long patienceMillis) {
        this.patienceMillis = patienceMillis;
    }

    /** Due each {@link StallTimer#TICK_MILLIS}. There are no vitals while this node runs no voter's replica. */
    public void tick(@Nullable Vitals vitals, String self, List<VoterReport> others) {
        long logMillis = logSyncs.tick(vitals == null ? Progress.IDLE : vitals.logSyncs());
        long commitMillis = commits.tick(vitals == null ? Progress.IDLE : vitals.commits());
        long readMillis = reads.tick(vitals == null ? Progress.IDLE : vitals.reads());
        long laneMillis = tickLanes(vitals == null ? List.of() : vitals.laneSteps());
        long journalMillis =
                journal.tick(vitals != null && vitals.journalTrouble().isPresent());
        long uncalledMillis = uncalled.tick(vitals != null
                && !others.isEmpty()
                && others.stream().noneMatch(it -> it.reaches().contains(self)));
        Optional<String> symptom = Optional.ofNullable(vitals).flatMap(it -> it.fault()
                .or(() -> it.journalTrouble().filter(unused -> journalMillis > StallTimer.TICK_MILLIS))
                .or(() -> after(logMillis, 1, "its log has not been synced for %d ms; check the disk"))
                .or(() -> after(readMillis, 2, "its journal has answered no read for %d ms; check the disk"))
                .or(() -> after(commitMillis, 2, "it has committed nothing for %d ms; check the voters' disks"))
                .or(() -> after(laneMillis, 2, "one of its lanes has been stuck for %d ms; take a thread dump"))
                .or(() -> after(uncalledMillis, 1, "no other voter could call it for %d ms; check the firewall")));

        // Between two slow syncs there is no symptom, so one counts for a while.
        long sickMillis = 2 * patienceMillis;
        wellMillis = symptom.isPresent() ? 0 : Math.min(NEVER, wellMillis + StallTimer.TICK_MILLIS);
        lastSymptom = symptom.orElse(lastSymptom);
        if (crashed) {
            crashed = false;
            wellMillis = Math.min(wellMillis, sickMillis);
        }
        String warning = vitals == null ? "" : vitals.shortage().orElse("");
        Fitness otherwise = wellMillis < RECOVERED_MILLIS ? Fitness.RECOVERED : Fitness.FIT;
        verdict = new Verdict(
                wellMillis < sickMillis ? Fitness.SICK : warning.isEmpty() ? otherwise : Fitness.NEARLY_FULL,
                wellMillis < sickMillis ? lastSymptom : "",
                warning,
                Math.max(logMillis, commitMillis),
                laneMillis,
                leaderless.tick(vitals != null && !vitals.knowsLeader()) < CHOOSY_MILLIS);
    }

    /** Returns the longest stall. A lane always has a next step, if only its heartbeat. */
    private long tickLanes(List<Long> steps) {
        long longestMillis = 0;
        for (int lane = 0; lane < steps.size(); lane++) {
            StallTimer timer = lanes.computeIfAbsent(lane, unused -> new StallTimer());
            longestMillis = Math.max(longestMillis, timer.tick(new Progress(steps.get(lane), Long.MAX_VALUE)));
        }
        return longestMillis;
    }

    private Optional<String> after(long stalledMillis, int patiences, String text) {
        long limit = patiences * patienceMillis;
        return stalledMillis < limit ? Optional.empty() : Optional.of(text.replace("%d", Long.toString(limit)));
    }

    /** The replica has stopped because of a failure. */
    public void noteCrash() {
        crashed = true;
    }

    public Fitness fitness() {
        return verdict.fitness();
    }

    /** Why it is sick, or nothing. */
    public String problem() {
        return verdict.problem();
    }

    /** Why its disk is nearly full, or nothing. */
    public String warning() {
        return verdict.warning();
    }

    /** Whether the group's clients have waited for this leader for longer than a hand-over takes. */
    public boolean holdsUpClients() {
        Verdict now = verdict;
        return Math.max(now.stalledMillis(), now.laneMillis()) >= 3 * patienceMillis;
    }

    /** Whether to restart the replica, which would not free a lane. */
    public boolean isStuck() {
        return verdict.stalledMillis() >= Math.max(STUCK_MILLIS, 10 * patienceMillis);
    }

    /**
     * Whether to ignore a candidate, because this voter could win instead and is fitter. Nobody ignores the fittest of
     * those with the latest log, so an election still ends.
     */
    public boolean outranks(Fitness candidate, TermIndex candidateEnd, TermIndex ownEnd) {
        Verdict now = verdict;
        return now.choosy() && candidate.isWorseThan(now.fitness()) && ownEnd.compareTo(candidateEnd) >= 0;
    }

    /** To whom a leader should hand over now, if anyone. */
    public Optional<VoterReport> successor(List<VoterReport> others, int voters, long commitIndex) {
        Fitness own = fitness();
        return others.stream()
                .filter(it -> own.shouldHandOver() && own.isWorseThan(it.fitness()))
                .filter(it -> it.lastIndex() >= commitIndex - MOST_LAG
                        && 2 * (it.reaches().size() + 1) > voters)
                .min(Comparator.comparing(VoterReport::fitness)
                        .thenComparing(VoterReport::lastEntry, Comparator.reverseOrder()));
    }
}
