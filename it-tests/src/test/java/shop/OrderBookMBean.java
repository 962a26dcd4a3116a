package shop;

public interface OrderBookMBean {
    /** Returns what the descriptor has set. */
    String[] getSettings();

    String[] getMembers();
}
