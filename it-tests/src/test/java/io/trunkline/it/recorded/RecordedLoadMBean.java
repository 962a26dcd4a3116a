package io.trunkline.it.recorded;

public interface RecordedLoadMBean {
    String STOCK = "trunkline.sample:service=Stock";

    /** The lock that every node takes again and again. */
    String BUSY_LOCK = "lock/busy";

    /** With a node's name, the lock which that node keeps while the others wait for it. */
    String KEPT_LOCK = "lock/";

    /** With a node's name, a singleton for which every node is a candidate. */
    String SINGLETON = "singleton/";

    /** The file with the number of the counter and the keys that are written now. Older ones are only read. */
    String GENERATION = "generation";

    /** While this file exists, the sequence's messages are large. Its log then outruns a host that is away. */
    String LARGE_MESSAGES = "large-messages";

    void setDirectory(String directory);

    void setNode(String node);

    void setNodes(String[] nodes);

    void setSeed(long seed);

    /** Ends the threads. */
    void endCalls() throws InterruptedException;

    /** Reads every counter, every key and the sequence. */
    void readAll() throws Exception;
}
