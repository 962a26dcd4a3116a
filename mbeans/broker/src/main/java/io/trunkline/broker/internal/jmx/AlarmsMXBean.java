package io.trunkline.broker.internal.jmx;

import io.trunkline.mux.jmx.Description;
import java.util.List;

/** The broker's alarms, as {@code trunkline:type=Alarms}. */
@Description("Watches every store, and sends a notification when an alarm is raised or cleared")
public interface AlarmsMXBean {
    String NAME = "trunkline:type=Alarms";

    /**
     * An alarm that is raised.
     *
     * @param store empty if it is about the whole broker
     * @param since in ISO 8601
     */
    record AlarmInfo(String store, String kind, String since, String text) {}

    @Description("The alarms that are raised now, the oldest first")
    List<AlarmInfo> getActive();

    @Description("How many alarms are raised now")
    int getActiveCount();

    @Description("How full a store is when it counts as nearly full, from 1 to 100 percent of its capacity")
    int getNearlyFullPercent();

    void setNearlyFullPercent(int percent);

    @Description("How long a queue may have messages and no consumer, in milliseconds; 0 for ever")
    long getUnconsumedMillis();

    void setUnconsumedMillis(long millis);
}
