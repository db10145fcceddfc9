<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="48dp" android:height="48dp" android:viewportWidth="48" android:viewportHeight="48">
    <path android:fillColor="#BBD4F5" android:pathData="M2,24a22,22 0,1 0,44 0a22,22 0,1 0,-44 0z" />
    <path android:fillColor="#1565C0" android:pathData="M16,24a8,8 0,1 0,16 0a8,8 0,1 0,-16 0z" />
</vector>
