package io.trunkline.kernel;

/** Leaves out the lifecycle methods, which the kernel finds on the class. */
public interface ProbeMBean {
    String getLabel();

    String getFailIn();

    void setFailIn(String step);

    void ping();
}
