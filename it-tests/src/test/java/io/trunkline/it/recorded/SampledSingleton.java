package io.trunkline.it.recorded;

import io.trunkline.coordination.Lease;
import io.trunkline.coordination.SingletonService;

/** A singleton whose work is to sample its lease. */
final class SampledSingleton implements SingletonService {
    private final String name;
    private final Recorder recorder;
    private volatile Thread sampler;

    SampledSingleton(String name, Recorder recorder) {
        this.name = name;
        this.recorder = recorder;
    }

    @Override
    public void activate(Lease lease) {
        if (sampler != null) {
            recorder.complain(name + " is activated while it is active");
        }
        var hold = new SampledHold(recorder, name, lease);
        sampler = new Thread(
                () -> {
                    try {
                        hold.sampleUntilLost();
                    } catch (InterruptedException deactivated) {
                        hold.sample();
                    }
                },
                "load-" + name);
        sampler.start();
    }

    @Override
    public void deactivate() throws InterruptedException {
        Thread ending = sampler;
        if (ending == null) {
            recorder.complain(name + " is deactivated while it is not active");
            return;
        }
        sampler = null;
        ending.interrupt();
        ending.join();
    }
}
