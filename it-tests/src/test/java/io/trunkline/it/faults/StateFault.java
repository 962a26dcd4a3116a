package io.trunkline.it.faults;

/** What a {@link StateTrial} does to three nodes. None of these may lose an update. */
enum StateFault {
    TWO_SIDES(StateTrial::splitInTwo),
    THREE_SIDES(StateTrial::splitInThree),
    NESTED_SIDES(StateTrial::splitASide),
    ONE_WAY(StateTrial::loseOneWay),
    FREEZE_MASTER(trial -> trial.freeze(true)),
    FREEZE_OTHER(trial -> trial.freeze(false)),
    COPY_ARCHIVE(StateTrial::copyArchive),
    COPY_FACTORY_DESCRIPTOR(StateTrial::copyFactoryDescriptor),
    RESTART_AT_ONCE(StateTrial::restartAtOnce),
    RESTART_IN_TURN(StateTrial::restartInTurn);

    interface Script {
        void play(StateTrial trial) throws Exception;
    }

    final Script script;

    StateFault(Script script) {
        this.script = script;
    }

    boolean isPartition() {
        return compareTo(ONE_WAY) <= 0;
    }
}
