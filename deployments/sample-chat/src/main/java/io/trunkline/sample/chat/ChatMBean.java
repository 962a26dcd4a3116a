package io.trunkline.sample.chat;

/** What a JMX console sees of the chat room. */
public interface ChatMBean {
    /** Says a line of up to 4,000 characters on every node. */
    void say(String text) throws Exception;

    /** Returns the last 1,000 lines as {@code node: text}, oldest first and in the same order on every node. */
    String[] getHistory();
}
