package io.trunkline.it.recorded;

import io.trunkline.coordination.Lease;

/** One hold of a lock, or one activation of a singleton. */
final class SampledHold {
    private static final long SAMPLE_MILLIS = 20;

    private final Recorder recorder;
    private final String name;
    private final String holder;
    private final Lease lease;
    private boolean lost;

    SampledHold(Recorder recorder, String name, Lease lease) {
        this.recorder = recorder;
        this.name = name;
        this.holder = recorder.uniqueName();
        this.lease = lease;
        recorder.write(System.nanoTime(), "granted", name, holder, lease.token());
    }

    /** The clock is read first. A pause between the two steps then cannot make the hold seem longer than it was. */
    synchronized boolean sample() {
        long nanos = System.nanoTime();
        if (!lease.isHeld()) {
            lost = true;
            return false;
        }
        if (lost) {
            recorder.complain("%s trusts %s again, after isHeld() was false".formatted(holder, name));
        }
        recorder.write(nanos, "trusted", name, holder, lease.token());
        return true;
    }

    void sampleUntilLost() throws InterruptedException {
        while (sample()) {
            Thread.sleep(SAMPLE_MILLIS);
        }
        Thread.sleep(SAMPLE_MILLIS);
        sample();
    }
}
