package io.trunkline.it.recorded;

import java.lang.management.ManagementFactory;
import java.util.Random;
import javax.management.MBeanException;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;

/** Orders from the sample stock. Demand is about twice the supply, so the stock is mostly near zero. */
final class StockCalls {
    private final Recorder recorder;
    private final Random random;

    StockCalls(Recorder recorder, Random random) {
        this.recorder = recorder;
        this.random = random;
    }

    void callAny() {
        boolean restock = random.nextInt(5) == 0;
        String operation = restock ? "restock" : "reserve";
        long count = restock ? 4 : random.nextInt(1, 4);
        recorder.call(() -> invoke(operation, count), "stock", operation, count);
    }

    private static Object invoke(String operation, long count) throws Exception {
        try {
            return ManagementFactory.getPlatformMBeanServer()
                    .invoke(new ObjectName(RecordedLoadMBean.STOCK), operation, new Object[] {count}, new String[] {
                        "long"
                    });
        } catch (RuntimeMBeanException e) {
            throw e.getTargetException();
        } catch (MBeanException e) {
            throw e.getTargetException();
        }
    }
}
