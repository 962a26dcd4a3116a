package io.trunkline.it.faults;

import java.util.Optional;
import java.util.concurrent.Callable;

/** A condition that holds when a reading is the same as the one before it. */
final class Unchanged<T> implements Callable<Boolean> {
    private final Callable<T> reading;
    private Optional<T> last = Optional.empty();

    Unchanged(Callable<T> reading) {
        this.reading = reading;
    }

    @Override
    public Boolean call() throws Exception {
        Optional<T> before = last;
        last = Optional.of(reading.call());
        return last.equals(before);
    }
}
