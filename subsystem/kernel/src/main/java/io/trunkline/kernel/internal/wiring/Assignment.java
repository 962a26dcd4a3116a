package io.trunkline.kernel.internal.wiring;

/**
 * One thing that is done to a constructed MBean before {@code create()}.
 *
 * @param label how messages name it
 * @param renewed whether it is done before every {@code create()}, not only before the first
 * @param action what is done
 */
record Assignment(String label, boolean renewed, Action action) {
    @FunctionalInterface
    interface Action {
        void apply(Object target, BeanContext context) throws Exception;
    }
}
