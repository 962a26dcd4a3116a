package com.example;

public interface VotesMBean {
    void vote(String choice) throws Exception;

    long count(String choice);
}
