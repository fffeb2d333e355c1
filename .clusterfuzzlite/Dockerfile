FROM gcr.io/oss-fuzz-base/base-builder-rust
COPY . $SRC/hlslsmith
RUN cp $SRC/hlslsmith/.clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/hlslsmith
