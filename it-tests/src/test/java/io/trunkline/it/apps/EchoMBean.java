package io.trunkline.it.apps;

public interface EchoMBean extends ServiceAppMBean {
    /** Multicasts this many questions as fast as credit allows. */
    void flood(int count) throws Exception;

    long getQuestions();

    long getAnswers();

    /** Returns how many answers the channel refused because their overdraft was used up. */
    long getRefused();
}
